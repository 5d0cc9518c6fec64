"""Source documents as clean English passages, each with its domains and whatever translations can be trusted."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clinic_eval.build.sources import documents, fda, medlineplus, tmx
from clinic_eval.build.sources.markup import parse_xml
from clinic_eval.build.sources.passages import Library, Passage
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import Languages
from clinic_eval.core.text import squeeze

__all__ = ["Library", "Passage", "read_sources"]

_NO_SOURCE = re.compile(r"\.|(licen[cs]e|copying|readme)\b", re.IGNORECASE)
_XML = (".xml", ".tmx", ".zip")


def read_sources(paths: Sequence[Path], languages: Languages) -> Library:
    library, memories = Library(), tmx.Memories(languages)
    for given in paths:
        files = list(_files(given))
        documents.read([file for file in files if file.suffix.lower() in documents.SUFFIXES], languages, library)
        for file in files:
            if file.suffix.lower() == ".json":
                fda.read_openfda(file, library)
            elif file.suffix.lower() in _XML:
                root = parse_xml(file)
                readers = {"health-topics": medlineplus.read, "document": fda.read_spl, "tmx": memories.read}
                if reader := readers.get(root.tag):
                    reader(root, file, library)
                else:
                    library.notes.append(f"{file} is left out: it is not MedlinePlus, SPL or TMX.")
            elif file.suffix.lower() not in documents.SUFFIXES:
                library.notes.append(f"{file} is left out: it is of no known kind. Save it as text, HTML or PDF.")
    memories.finish(library)
    # Repackagers' labels repeat their maker's word for word.
    library.passages = list({squeeze(passage.text): passage for passage in library.passages[::-1]}.values())[::-1]
    if not library.passages:
        raise ClinicError(
            f"No English passage was found. {' '.join(library.notes[:3])} docs/build.md lists what is read."
        )
    return library


def _files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise ClinicError(f"There is no source at {path}. Check the path.")
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return (file for file in found if file.is_file() and not _NO_SOURCE.match(file.name))
