"""Replicas of a local model on a Ray cluster. Only prompts and replies travel; the store stays with the driver."""

import asyncio
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from clinic_eval.core.errors import ClinicError, require_extra
from clinic_eval.core.replies import Reply
from clinic_eval.core.threads import off_the_loop
from clinic_eval.models.base import Backend, FatalError, Request, TransientError
from clinic_eval.models.endpoints import is_loopback
from clinic_eval.models.local import LocalBackend, sorted_batches
from clinic_eval.models.settings import Limits, Model

_PLACEMENT_SECONDS = 1800


class Replica:
    """Runs on a worker."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self._backend = LocalBackend(model, limits)

    def start(self) -> tuple[dict[str, Any], dict[str, str], list[str]]:
        self._backend.check()
        asyncio.run(self._backend.start())
        return self._backend.facts, self._backend.pinned, self._backend.notes

    def complete(self, batch: Sequence[Request]) -> list[Reply]:
        return asyncio.run(self._backend.complete(batch))


class RayBackend(Backend):
    has_deadline = False

    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(model, limits)
        self.batch_size = model.batch_size or LocalBackend.batch_size
        self._address = os.environ.get("RAY_ADDRESS", "")
        self._alone = replace(model, engine=None, replicas=None)
        self._replicas: list[Any] = []
        self._connected_here = False
        if limits.local_only and not is_loopback(self._address.split("://")[-1].rpartition(":")[0]):
            raise ClinicError("--local-only rules out this cluster. Set RAY_ADDRESS to 127.0.0.1:PORT, or drop it.")

    @property
    def hosts(self) -> list[str]:
        return [f"{self._address or 'RAY_ADDRESS'} (Ray cluster)", *LocalBackend(self._alone, self.limits).hosts]

    def check(self) -> None:
        require_extra("ray", "--engine ray", "ray")
        if not self._address:
            raise ClinicError("--engine ray needs a cluster. Set RAY_ADDRESS to its head, such as 10.0.0.5:6379.")

    async def start(self) -> None:
        import ray

        if not ray.is_initialized():
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            try:
                await off_the_loop(lambda: ray.init(self._address, log_to_driver=False, logging_level=logging.ERROR))
            except (ConnectionError, ValueError) as error:
                raise ClinicError(f"Cannot reach Ray at {self._address} ({error}). Check RAY_ADDRESS.") from None
            self._connected_here = True
        count, needs = self._share_of([node["Resources"] for node in ray.nodes() if node["Alive"]])
        actor = ray.remote(Replica).options(scheduling_strategy="SPREAD", **needs)
        self._replicas = [actor.remote(self._alone, self.limits) for _ in range(count)]
        try:
            async with asyncio.timeout(_PLACEMENT_SECONDS):
                started = await asyncio.gather(*(replica.start.remote() for replica in self._replicas))
        except (ray.exceptions.RayError, TimeoutError) as error:
            cause = str(getattr(error, "cause", error)).strip().splitlines() or ["no room was free for it"]
            raise ClinicError(f"A replica did not start: {cause[-1]} Each node needs clinic-eval[local].") from None
        if any(pinned != started[0][1] for _, pinned, _ in started):
            raise ClinicError("The nodes hold different weights or dtypes. Give --revision and --dtype.")
        facts, self.pinned, self.notes = started[0]
        self.facts |= facts | {"replicas": count}
        self.parallel = count
        self._idle: asyncio.Queue[Any] = asyncio.Queue()
        for replica in self._replicas:
            self._idle.put_nowait(replica)

    def _share_of(self, nodes: Sequence[dict[str, float]]) -> tuple[int, dict[str, float]]:
        """How many replicas, and what each takes."""
        kind = "GPU" if self.model.device != "cpu" and any(node.get("GPU") for node in nodes) else "CPU"
        sizes = [int(node[kind]) for node in nodes if node.get(kind, 0) >= 1]
        count = self.model.replicas or (sum(sizes) if kind == "GPU" else len(sizes))
        if not 0 < count <= sum(sizes):
            raise ClinicError(f"The cluster has {sum(sizes)} {kind}s for {count} replicas. Lower --replicas.")
        each = next(size for size in range(max(sizes), 0, -1) if sum(own // size for own in sizes) >= count)
        return count, {"num_gpus": each, "num_cpus": 0} if kind == "GPU" else {"num_cpus": each}

    def batches(self, requests: Iterable[Request]) -> Iterator[list[Request]]:
        # The driver has no tokenizer, and bytes follow tokens closely enough.
        return sorted_batches(requests, self.batch_size, lambda request: len(request.prompt.encode(errors="replace")))

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        import ray

        replica = await self._idle.get()
        try:
            if replica is None:
                raise FatalError("Every replica has died. Mend the cluster.")
            replies: list[Reply] = await replica.complete.remote([replace(request, key=None) for request in batch])
            return replies
        except ray.exceptions.RayTaskError as error:
            raise FatalError(str(error.cause)) from None
        except ray.exceptions.RayError as error:
            self._replicas.remove(replica)
            replica = None
            raise TransientError(f"A replica died ({type(error).__name__})") from None
        finally:
            # Once none is left, an empty place wakes whoever is waiting for one.
            if replica is not None or not self._replicas:
                self._idle.put_nowait(replica)

    async def close(self) -> None:
        import ray

        for replica in self._replicas:
            ray.kill(replica)
        if self._connected_here:
            ray.shutdown()
