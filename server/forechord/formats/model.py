"""Model files: ONNX, with a manifest in the metadata."""

import json
from pathlib import Path
from typing import Any

import onnxruntime

import forechord_models
from forechord.errors import ForechordError
from forechord.formats.files import MEGABYTE, read_bytes

MANIFEST_KEY = "forechord"
SHIPPED = Path(forechord_models.__file__).parent
SHIPPED_STYLES = ("jazz", "rock", "pop", "folk")
AUTO = "auto"  # the style that the melody itself suggests
LARGEST_MODEL = 64 * MEGABYTE
# It spoils recall's graph in onnxruntime 1.19, the last for macOS 11 and 12.
_FAULTY_OPTIMISERS = {"GatherSliceToSplitFusion"}


def model_format(kind: str) -> int:
    return 2 if kind in ("keys", "harmony", "melody") else 1


class Model:
    def __init__(self, path: Path, *kinds: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        content = read_bytes(path, LARGEST_MODEL)
        try:
            content.index(MANIFEST_KEY.encode())  # loading a stranger's graph could cost anything
            self._session = onnxruntime.InferenceSession(
                content, options, ["CPUExecutionProvider"], disabled_optimizers=_FAULTY_OPTIMISERS
            )
            metadata = self._session.get_modelmeta().custom_metadata_map
            self.manifest: dict[str, Any] = json.loads(metadata[MANIFEST_KEY])
            version, self.kind = int(self.manifest["format"]), str(self.manifest["kind"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ForechordError(
                f"{path} is damaged or is not a forechord model; make one with forechord train"
            ) from error
        if version > model_format(self.kind):
            raise ForechordError(f"{path} is in model format {version}; upgrade forechord")
        if self.kind not in kinds:
            raise ForechordError(f"{path} is a {self.kind!r} model; give a {kinds[0]} model")
        if version < model_format(self.kind):
            command = "keys" if self.kind == "keys" else "melody"
            raise ForechordError(f"{path} is of an older design; run: forechord train {command}")
        self._session._model_bytes = None  # or the whole file stays in memory
        self._names = [item.name for item in self._session.get_inputs()]
        self._outputs = [item.name for item in self._session.get_outputs()]
        self.shapes = [tuple(item.shape) for item in self._session.get_inputs()]

    def __call__(self, *inputs: Any) -> list[Any]:
        return self._session.run(self._outputs, dict(zip(self._names, inputs)))
