"""Fetching MedlinePlus and openFDA, within their limits."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPSHandler, Request, build_opener

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.version import __version__
from clinic_eval.models.service import trusted_authorities

MEDLINEPLUS = "https://medlineplus.gov"
OPENFDA = "https://api.fda.gov"
_DUMP = re.compile(rb"mplus_topics_compressed_\d{4}-\d\d-\d\d\.zip")
_MOST_BYTES = 200_000_000
# Without a key, openFDA allows 240 requests a minute and 1,000 a day.
_PAUSE_SECONDS = 0.3
_MOST_DRUGS = 1000
_CANDIDATES = 20


def medlineplus(base_url: str) -> tuple[str, bytes]:
    """The latest dump's name and content. It has no fixed address, so its page is read first."""
    if not (names := _DUMP.findall(_get(f"{base_url}/xml.html") or b"")):
        raise ClinicError(f"{base_url}/xml.html links no dump of the health topics. Download one by hand.")
    name = max(names).decode()
    if (content := _get(f"{base_url}/xml/{name}")) is None:
        raise ClinicError(f"{base_url} links {name} but does not have it. Try again later.")
    return name, content


def openfda(drugs: Sequence[str], base_url: str) -> Iterator[tuple[str, bytes | None]]:
    """A label for each generic name, or None. A search also returns mixtures and other drugs, which are passed over."""
    if len(drugs) > _MOST_DRUGS:
        raise ClinicError(f"openFDA allows {_MOST_DRUGS} requests a day. Name fewer drugs.")
    for place, drug in enumerate(drugs):
        time.sleep(_PAUSE_SECONDS if place else 0)
        query = urlencode({"search": f'openfda.generic_name:"{drug.replace(chr(34), "")}"', "limit": _CANDIDATES})
        try:
            labels = json.loads(_get(f"{base_url}/drug/label.json?{query}") or "{}").get("results", [])
        except (ValueError, AttributeError):
            raise ClinicError(f"{base_url} did not reply in JSON. Try again later.") from None
        alone = re.compile(rf"{re.escape(drug)}(?: (?!and\b)\w+){{0,2}}", re.IGNORECASE)
        fitting = [
            each for each in labels if any(map(alone.fullmatch, each.get("openfda", {}).get("generic_name", [])))
        ]
        yield drug, json.dumps({"results": fitting[:1]}).encode() if fitting else None


def _get(url: str) -> bytes | None:
    """None for a 404, which is also how openFDA says that nothing matched."""
    opener = build_opener(HTTPSHandler(context=trusted_authorities()))
    try:
        with opener.open(Request(url, headers={"User-Agent": f"clinic-eval/{__version__}"}), timeout=120) as response:
            content: bytes = response.read(_MOST_BYTES + 1)
    except HTTPError as error:
        if error.code == 404:
            return None
        raise ClinicError(f"{url} answered {error.code}. Try again later; what was fetched is kept.") from None
    except (OSError, ValueError) as error:
        raise ClinicError(f"Cannot fetch {url} ({error}). Check the connection.") from None
    if len(content) > _MOST_BYTES:
        raise ClinicError(f"{url} is larger than any source should be. Check the address.")
    return content
