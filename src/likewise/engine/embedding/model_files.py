"""A model's files, whole or refused.

sentence-transformers and transformers put defaults in the place of a file that is missing or fails to download, and the
model then runs and gives wrong vectors. So the files are fetched and checked here, and loaded from their folder.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Literal

from huggingface_hub import HfApi, get_cached_repo_tree, hf_hub_download, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, RevisionResolutionError
from huggingface_hub.utils.sha import git_hash
from sentence_transformers.util import disabled_tqdm
from sentence_transformers.util.misc import ORIGINAL_TRANSFORMER_MODELS

from likewise.errors import ModelError
from likewise.settings import DEFAULT_MODEL

# Raise ENGINE_VERSION with this, or machines keep their conversion of the old one.
DEFAULT_REVISION = "bfe45d0732ca50787611c0fe107ba278c7f3f889"
DEFAULT_BLOB_IDS = {
    "1_Pooling/config.json": "4e09f293dfe90bba49f87cfe7996271f07be2666",
    "2_Dense/config.json": "3ddff63d7ba894f11d15a4ab05ca87c3e19a4d87",
    "2_Dense/model.safetensors": "833292dbf8ad14e75251e1b5c5fb7b6f8bff7c8d",
    "config.json": "b532e44581e774e49998eb27cdec9fdb3e0d4052",
    "config_sentence_transformers.json": "b974b349cb2d419ada11181750a733ff82f291ad",
    "model.safetensors": "8a5cf8e8df6521ce553f0c0579fd7cfa5acf4199",
    "modules.json": "8885f9a958fdc9be2d592c125ff53438ec8b04d8",
    "sentence_bert_config.json": "5fd10429389515d3e5cccdeda08cae5fea1ae82e",
    "special_tokens_map.json": "e7b0375001f109a6b8873d756ad4f7bbb15fbaa5",
    "tokenizer.json": "f930bdc88c40a163884a6264ebd3bd10688ae1af",
    "tokenizer_config.json": "8e1128bcfb0b481f177c46ad94ecf9ea081bdb3c",
    "vocab.txt": "e837bab60a5d204e29622d127c2dafe508aa0731",
}

READ_SUFFIXES = {".codes", ".jinja", ".json", ".model", ".safetensors", ".txt"}
OTHER_RUNTIMES = {"coreml", "onnx", "openvino"}


def whole_model(name: str) -> Path:
    """The folder of a model that is named by its path, or by its name on the hub."""
    if Path(name).is_dir():
        return _checked_folder(Path(name))
    repository = name if "/" in name or name.lower() in ORIGINAL_TRANSFORMER_MODELS else f"sentence-transformers/{name}"
    if repository == DEFAULT_MODEL:
        return _fetch(repository, DEFAULT_REVISION, DEFAULT_BLOB_IDS)

    revision = _first_revision(repository)
    # This also keeps the hub's list of the files, for later starts.
    snapshot = snapshot_download(repository, revision=revision, allow_patterns="*config.json", tqdm_class=disabled_tqdm)
    try:
        blob_ids = {file.path: file.blob_id for file in get_cached_repo_tree(repository, revision=revision)}
    except CachedRepoTreeNotFoundError:  # the hub is away, and the cache was filled without that list
        return _checked_folder(Path(snapshot))
    return _fetch(repository, revision, _files_to_load(blob_ids))


def _first_revision(repository: str) -> str:
    try:
        return HfApi().resolve_revision(repository, local_files_only=True).resolved
    except RevisionResolutionError:
        return HfApi().resolve_revision(repository).resolved


def _files_to_load(blob_ids: Mapping[str, str]) -> dict[str, str]:
    """Leaves out the copies of the weights in other formats."""
    paths = [path for path in map(PurePosixPath, blob_ids) if path.parts[0] not in OTHER_RUNTIMES]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}
    return {
        str(path): blob_ids[str(path)]
        for path in paths
        if path.suffix in READ_SUFFIXES or (path.match("pytorch_model*.bin") and path.parent not in with_safetensors)
    }


def _fetch(repository: str, revision: str, blob_ids: Mapping[str, str]) -> Path:
    """Asks the hub only for what the cache lacks, or holds damaged."""
    for file, blob_id in blob_ids.items():
        for again in (False, True):
            path = Path(hf_hub_download(repository, file, revision=revision, force_download=again))
            if _has_blob_id(path, blob_id):
                break
            path.unlink(missing_ok=True)  # even a forced download keeps a link that is there
        else:
            raise ModelError(
                f"{file} of the embedding model {repository!r} does not have the hash that the hub lists for it;"
                " try again, or check the proxy or mirror that serves it."
            )
    return path.parents[file.count("/")]


def _has_blob_id(path: Path, blob_id: str) -> bool:
    """Git's hash is of the file itself or, for a large one, of its Git LFS pointer, which holds its SHA-256."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {path.stat().st_size}\n"
    algorithm: Literal["sha1", "sha256"] = "sha256" if len(blob_id) == len(digest) else "sha1"
    return git_hash(pointer.encode(), algorithm) == blob_id or git_hash(path.read_bytes(), algorithm) == blob_id


def _checked_folder(folder: Path) -> Path:
    """Looks for the files whose absence the libraries pass over. One that is cut short fails as it is read."""
    _require(folder, "modules.json")
    _require(folder, "config_sentence_transformers.json")
    for module in json.loads((folder / "modules.json").read_bytes()):
        if module["type"].endswith(".Transformer"):
            _require(folder / module["path"], "tokenizer_config.json")
            # Older models name this file after their architecture.
            _require(folder / module["path"], "sentence_bert_config.json", pattern="sentence_*_config.json")
    return folder


def _require(folder: Path, file: str, pattern: str | None = None) -> None:
    if not any(path.is_file() for path in folder.glob(pattern or file)):
        raise ModelError(
            f"The embedding model in {folder} lacks {file}; copy or download the model again, or set LIKEWISE_MODEL to"
            " a folder that `SentenceTransformer.save` wrote."
        )
