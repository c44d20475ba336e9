"""A model's files, whole or refused.

sentence-transformers and transformers put defaults in the place of a file that is missing or fails to download, and the
model then runs and gives wrong vectors. So the files are fetched and checked here, and loaded from their folder.
"""

import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from huggingface_hub import HfApi, get_cached_repo_tree, hf_hub_download, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, RevisionResolutionError
from sentence_transformers.util import disabled_tqdm
from sentence_transformers.util.misc import ORIGINAL_TRANSFORMER_MODELS

from likewise.errors import ModelError
from likewise.settings import DEFAULT_MODEL

# Raise ENGINE_VERSION with this, or machines keep their conversion of the old one.
DEFAULT_REVISION = "bfe45d0732ca50787611c0fe107ba278c7f3f889"
DEFAULT_SIZES = {
    "1_Pooling/config.json": 190,
    "2_Dense/config.json": 114,
    "2_Dense/model.safetensors": 1_575_104,
    "config.json": 610,
    "config_sentence_transformers.json": 122,
    "model.safetensors": 538_947_416,
    "modules.json": 341,
    "sentence_bert_config.json": 53,
    "special_tokens_map.json": 112,
    "tokenizer.json": 1_961_847,
    "tokenizer_config.json": 531,
    "vocab.txt": 995_526,
}

READ_SUFFIXES = {".codes", ".jinja", ".json", ".model", ".safetensors", ".txt"}
OTHER_RUNTIMES = {"coreml", "onnx", "openvino"}


def whole_model(name: str) -> Path:
    """The folder of a model that is named by its path, or by its name on the hub."""
    if Path(name).is_dir():
        return _checked_folder(Path(name))
    repository = name if "/" in name or name.lower() in ORIGINAL_TRANSFORMER_MODELS else f"sentence-transformers/{name}"
    if repository == DEFAULT_MODEL:
        return _fetch(repository, DEFAULT_REVISION, DEFAULT_SIZES)

    revision = _first_revision(repository)
    # This also keeps the hub's list of the files, for later starts.
    snapshot = snapshot_download(repository, revision=revision, allow_patterns="*config.json", tqdm_class=disabled_tqdm)
    try:
        sizes = {file.path: file.size for file in get_cached_repo_tree(repository, revision=revision)}
    except CachedRepoTreeNotFoundError:  # the hub is away, and the cache was filled without that list
        return _checked_folder(Path(snapshot))
    return _fetch(repository, revision, _files_to_load(sizes))


def _first_revision(repository: str) -> str:
    try:
        return HfApi().resolve_revision(repository, local_files_only=True).resolved
    except RevisionResolutionError:
        return HfApi().resolve_revision(repository).resolved


def _files_to_load(sizes: Mapping[str, int]) -> dict[str, int]:
    """Leaves out the copies of the weights in other formats."""
    paths = [path for path in map(PurePosixPath, sizes) if path.parts[0] not in OTHER_RUNTIMES]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}
    return {
        str(path): sizes[str(path)]
        for path in paths
        if path.suffix in READ_SUFFIXES or (path.match("pytorch_model*.bin") and path.parent not in with_safetensors)
    }


def _fetch(repository: str, revision: str, sizes: Mapping[str, int]) -> Path:
    """Asks the hub only for what the cache lacks, or holds at the wrong size."""
    for file, size in sizes.items():
        for again in (False, True):
            path = Path(hf_hub_download(repository, file, revision=revision, force_download=again))
            if (received := path.stat().st_size) == size:
                break
            path.unlink(missing_ok=True)  # even a forced download keeps a link that is there
        else:
            raise ModelError(
                f"{file} of the embedding model {repository!r} came with {received:,} of its {size:,} bytes;"
                " try again, or check the proxy or mirror that serves it."
            )
    return path.parents[file.count("/")]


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
