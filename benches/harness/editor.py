"""A client of the language server."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any


@dataclass
class Editor:
    server: "subprocess.Popen[bytes]"

    def send(self, **message: Any) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> bytes:
        assert self.server.stdout
        if header := self.server.stdout.readline():
            return self.server.stdout.read(int(header.split()[1]) + 2)
        raise BrokenPipeError

    def ask(self, method: str, **parameters: Any) -> Any:
        self.send(id=0, method=method, params=parameters)
        while (message := json.loads(self.receive())).get("id") != 0:
            pass
        return message.get("result")
