"""Finds the model that Hindsight compares sentences with, downloading it once.

Run as a module, it then becomes the Hindsight server, so that a failed download is retried like any other exit.
"""

import os
import sys
import traceback
from pathlib import Path

from config import variables
from config.stack.supervisor import python_module

WEIGHTS = "onnx/model.onnx"
MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS)
UNAVAILABLE_STATUS = os.EX_UNAVAILABLE


def model_name() -> str:
    """A Hugging Face id, or the absolute path of a folder."""
    name = variables.text("EMBEDDING_MODEL")
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def fetch_model(name: str) -> Path:
    """The model's folder. Once it is complete the network is never asked again."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    found = [try_to_load_from_cache(name, file) for file in MODEL_FILES]
    paths = [path for path in found if isinstance(path, str)]
    if len(paths) < len(MODEL_FILES):
        paths = [hf_hub_download(name, file) for file in MODEL_FILES]
    return Path(paths[0]).parent


def become_hindsight(name: str) -> None:
    try:
        folder = fetch_model(name)
    except Exception:  # The hub's client, its HTTP library and the disk each fail in their own way.
        traceback.print_exc()
        sys.exit(UNAVAILABLE_STATUS)
    os.environ["HINDSIGHT_API_EMBEDDINGS_ONNX_MODEL_PATH"] = str(folder / WEIGHTS)
    os.environ["HINDSIGHT_API_EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH"] = str(folder)
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.execv(sys.executable, python_module("config.stack.hindsight_server"))


if __name__ == "__main__":
    become_hindsight(sys.argv[1])
