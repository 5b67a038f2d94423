"""EXT_meshopt_compression, through the optional `meshoptimizer` package."""

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.gltf.schema import Meshopt


def decode_meshopt(view: Meshopt, packed: bytes) -> bytes:
    try:
        import meshoptimizer
    except ImportError:
        raise AltiverseError(
            "it is compressed with meshopt; run `pip install --pre meshoptimizer`, or export it without compression"
        ) from None
    count, stride = view.count, view.byte_stride
    if not _is_legal(view):  # the C library would abort the process
        raise AltiverseError(f"its meshopt data is malformed: {count} elements of {stride} bytes as {view.mode}")
    try:
        if view.mode != "ATTRIBUTES":
            triangles = view.mode == "TRIANGLES"
            decode = meshoptimizer.decode_index_buffer if triangles else meshoptimizer.decode_index_sequence
            return bytes(decode(count, 4, packed).astype(f"<u{stride}").tobytes())
        values = np.frombuffer(meshoptimizer.decode_vertex_buffer(count, stride, packed).tobytes(), np.uint8)
        filters = {
            "OCTAHEDRAL": meshoptimizer.decode_filter_oct,
            "QUATERNION": meshoptimizer.decode_filter_quat,
            "EXPONENTIAL": meshoptimizer.decode_filter_exp,
        }
        return bytes((filters[view.filter](values, count, stride) if view.filter in filters else values).tobytes())
    except (RuntimeError, ValueError) as error:
        raise AltiverseError(f"its meshopt data is damaged ({error}); download or export it again") from None


def _is_legal(view: Meshopt) -> bool:
    stride = view.byte_stride
    if view.mode != "ATTRIBUTES":
        return view.count > 0 and stride in (2, 4) and (view.mode == "INDICES" or view.count % 3 == 0)
    strides = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,)}.get(view.filter, range(4, 257, 4))
    return view.count > 0 and stride in strides
