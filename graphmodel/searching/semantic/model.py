"""A sentence model in ONNX, from the Hugging Face hub or a folder."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from graphmodel.diagnostics import Code, GraphModelError, Span, error

DEFAULT = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
# A model has most words of a language that it knows as one token, or else cuts them into long ones.
WHOLE_WORDS, BYTES_PER_TOKEN = 0.6, 3.8

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LETTERS = re.compile(r"[^\W\d_]+")

Vector = NDArray[numpy.float32]


class EmbeddingModel:
    """`name` finds it again, and `digest` changes with its files."""

    def __init__(self, name: str, tokenizer: str, weights: str, pooling: str | None) -> None:
        self.name = name
        data = [Path(file).read_bytes() for file in (tokenizer, weights, pooling) if file]
        self.digest = blake2b(b"".join(data), digest_size=8).hexdigest()
        settings = Tokenizer.from_file(tokenizer)
        settings.padding, settings.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = settings.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._takes_first = bool(pooling and json.loads(data[2]).get("pooling_mode_cls_token"))
        self.embed("It works.")

    def embed(self, text: str) -> Vector:
        """Of length 1. Never in a batch, where a quantised model lets texts sway each other."""
        ids = numpy.array([self._tokenizer.encode(text).ids], numpy.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        (vector,) = self._session.run(None, inputs)[0]
        if vector.ndim == 2:  # one for each token
            vector = vector[0] if self._takes_first else vector.mean(0)
        return numpy.asarray(vector / (numpy.linalg.norm(vector) or 1), numpy.float32)

    def knows(self, text: str) -> bool:
        """Whether its words are of a language that the model was taught."""
        words = _LETTERS.findall(text)
        counts = [len(self._tokenizer.encode(it, add_special_tokens=False).ids) for it in words]
        is_coarse = len("".join(words).encode()) > BYTES_PER_TOKEN * sum(counts)
        return is_coarse or counts.count(1) > WHOLE_WORDS * len(words)


@lru_cache(maxsize=1)  # for a server
def load(name: str, may_download: bool) -> EmbeddingModel:
    """`name` is a folder, or `OWNER/NAME` on the hub. What is already here needs no network."""
    folder = os.path.abspath(os.path.expanduser(name))
    if name and os.path.isdir(folder):
        name = folder
        files = _files(lambda file: path if os.path.isfile(path := f"{folder}/{file}") else None)
    elif not _HUB_NAME.fullmatch(name):
        raise _unusable(
            name, "is no folder", f"name a folder, or a model of the hub like {DEFAULT}"
        )
    elif not (files := _files(lambda file: _cached(name, file))) and may_download:
        files = _files(lambda file: _downloaded(name, file))
    if not files:
        hint = f"a model has {_TOKENIZER} and one of {', '.join(_WEIGHTS)}"
        if name != folder:
            hint += "; check the name and the network, or name a folder with `--semantic-model`"
        was_tried = may_download and name != folder
        raise _unusable(name, "cannot be downloaded" if was_tried else "was not found whole", hint)
    try:
        return EmbeddingModel(name, *files)
    except Exception as cause:  # the two libraries have no narrower base
        reason = str(cause).strip().partition("\n")[0][:200]
        hint = f"use a sentence model, or delete {os.path.dirname(files[0])} to fetch it again"
        raise _unusable(name, f"does not load: {reason}", hint) from None


def _files(find: Callable[[str], str | None]) -> tuple[str, str, str | None] | None:
    """The weights come last, so that a download that was cut short never passes for whole."""
    if not (tokenizer := find(_TOKENIZER)):
        return None
    pooling, weights = find(_POOLING), next(filter(None, map(find, _WEIGHTS)), None)
    return (tokenizer, weights, pooling) if weights else None


def _cached(name: str, file: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        path = try_to_load_from_cache(name, file)
    except ValueError:  # no valid name
        return None
    return path if isinstance(path, str) else None


def _downloaded(name: str, file: str) -> str | None:
    """The hub's client shows the progress, and keeps the file in the user's cache of models."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return str(hf_hub_download(name, file))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError, ValueError):
        return None
    except Exception as cause:  # of its HTTP client, or of the disk
        reason = str(cause).strip().partition("\n")[0][:200]
        raise _unusable(name, f"cannot be downloaded: {reason}", "run it again") from None


def _unusable(name: str, fault: str, hint: str) -> GraphModelError:
    return error(Code.SEMANTIC, f"the sentence model {fault}", Span(name), hint)
