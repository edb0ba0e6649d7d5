import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(403)

    do_GET = do_HEAD = do_CONNECT


@pytest.mark.parametrize("call", ["download_from_hub(NAME_TAGGER, folder())", "spacy_folder(SPACY['en'])"])
def test_a_proxys_refusal_is_named(tmp_path, call):
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        environment |= dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), f"http://127.0.0.1:{proxy.server_port}")
        environment |= dict.fromkeys(("GOLDCASE_MODELS", "HF_HOME"), str(tmp_path))
        program = f"from goldcase.models.store import *; {call}"
        done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
        proxy.shutdown()
    assert "through this machine's proxy" in done.stderr.splitlines()[-1]
