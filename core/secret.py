"""The key that signs sign-ins and queue messages. It is made once, and every process of a data folder shares it."""

import secrets
from contextlib import suppress
from pathlib import Path

from .files import written_whole


def site_secret(data_dir: Path) -> bytes:
    path = data_dir / "secret"
    if not path.exists():
        candidate = data_dir / f".{secrets.token_hex(8)}.secret"
        with written_whole(candidate, durable=True) as file:
            file.write(secrets.token_hex(32).encode())
        candidate.chmod(0o600)
        with suppress(FileExistsError):  # unlike a rename, a link lets only the first of several processes win
            path.hardlink_to(candidate)
        candidate.unlink()
    return path.read_bytes()
