"""Loads HTML reports in headless Chromium, and fails on any request or console message.

usage: check_pages.py PAGE...

Each page is served under a policy that forbids every load, so an attempt shows in the console.
"""

import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
    "--enable-logging=stderr", "--dump-dom",
]  # fmt: skip


def faults(page: bytes) -> list[str]:
    requests: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            # Without images from here, the browser's own wish for an icon would be reported.
            policy = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'"
            self.send_header("Content-Security-Policy", policy)
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, format: str, *args: object) -> None:
            requests.append(self.path)

    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        address = f"http://127.0.0.1:{server.server_port}/"
        command = ["chromium", *FLAGS, *as_root, f"--user-data-dir={profile}", address]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        server.shutdown()
    found = [line for line in done.stderr.splitlines() if "CONSOLE" in line]
    found += [f"requested {path}" for path in requests if path not in ("/", "/favicon.ico")]
    return found if "<h1>" in done.stdout else [*found, "the page did not load"]


def main(pages: list[str]) -> None:
    for flawed in (b'<h1><img src="a.png">', b'<h1><link rel="stylesheet" href="a.css">'):
        if not faults(flawed):
            sys.exit("a page with a load passes, so this check proves nothing")
    for page in pages:
        if found := faults(Path(page).read_bytes()):
            sys.exit("\n".join([f"{page}:", *found]))


if __name__ == "__main__":
    main(sys.argv[1:])
