"""Runs one hunt against a real model on this machine, from the download to the report.

It needs `llama-server` on the path and `pip install gguf huggingface_hub`. The model is far too
small to find bugs: the run shows that the requests and the schemas work with a real server.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SAMPLE = """\
def token(header):
    return header.lstrip("Bearer ")


def last(items):
    return items[len(items)]


if __name__ == "__main__":
    print(token("Bearer abc"), last([1]))
"""


def tensors(file: Path) -> dict[str, Any]:
    """The bfloat16 tensors of a safetensors file, as float32."""
    data = file.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    found = {}
    for name, entry in header.items():
        first, end = entry["data_offsets"]
        halves = np.frombuffer(data[start + first : start + end], np.uint16)
        found[name] = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
    return found


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {it["content"] for it in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in tensors(folder / "model.safetensors").items():
        # llama.cpp rotates neighbouring rows of a head, and these weights have the two halves apart.
        if count := heads.get(name.split(".")[-2]):
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        stored = tensor.astype(np.float16) if tensor.ndim > 1 else tensor
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)) or name, stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def wait_for(server: subprocess.Popen[bytes], url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while server.poll() is None:
        try:
            direct.open(f"{url}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.5)
    sys.exit("llama-server did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coderec", default="coderec", help="the program to run")
    program = parser.parse_args().coderec
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as probe:
        root, weights = Path(scratch, "sample"), Path(scratch, "model.gguf")
        root.mkdir()
        (root / "app.py").write_text(SAMPLE)
        convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), weights)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        serve = ["llama-server", "-m", str(weights), "--port", str(port), "-c", "8192", "--temp", "0", "--log-disable"]
        with subprocess.Popen(serve) as server:
            try:
                wait_for(server, f"http://127.0.0.1:{port}")
                hunt = [program, "hunt", "--sot", str(root), "--out", f"{scratch}/out", "--json", "--no-cache"]
                model = [
                    "--model",
                    f"openai:smollm2@http://127.0.0.1:{port}/v1",
                    "--jobs",
                    "1",
                    "--reply-tokens",
                    "400",
                ]
                reply = json.loads(subprocess.run(hunt + model, stdout=subprocess.PIPE, check=True).stdout)
            finally:
                server.terminate()
    print(json.dumps({key: reply[key] for key in ("models", "discarded", "unjudged")}, indent=2))
    for it in reply["findings"]:
        print(it["verdict"], it["rule"], f"line {it['line']}:", it["title"])
    if not reply["models"]["answered"]:
        sys.exit("the model answered no task")


if __name__ == "__main__":
    main()
