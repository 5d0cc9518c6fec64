"""The floor: the same requests, with nothing stored or graded."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(path, url):
    items = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())

    async def work(session):
        for item in items:
            messages = [{"role": "user", "content": "\n".join([item["question"], *item["options"]])}]
            async with session.post(f"{url}/chat/completions", json={"model": "m", "messages": messages}) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work(session) for _ in range(64)))


asyncio.run(main(*sys.argv[1:]))
