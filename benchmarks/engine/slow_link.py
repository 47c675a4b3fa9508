"""A Unix socket that forwards to PostgreSQL's and adds to each round trip."""

import asyncio
import selectors
import sys


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    """Delays each chunk without holding up the next, as a long cable does."""
    loop = asyncio.get_running_loop()
    try:
        while chunk := await source.read(1 << 20):
            if delay:
                loop.call_later(delay, sink.write, chunk)
            else:
                sink.write(chunk)
    except ConnectionError:
        pass
    finally:
        loop.call_later(delay, sink.close)


async def serve(path: str, server: str, delay: float) -> None:
    async def link(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        replies, requests = await asyncio.open_unix_connection(server)
        await asyncio.gather(forward(reader, requests, delay), forward(replies, writer, 0))

    listening = await asyncio.start_unix_server(link, path)
    print("ready", flush=True)
    await listening.serve_forever()


if __name__ == "__main__":
    # epoll rounds its timeouts up to whole milliseconds; select does not.
    loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
    loop.run_until_complete(serve(sys.argv[1], sys.argv[2], float(sys.argv[3])))
