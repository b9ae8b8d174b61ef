"""pygpu's BLAS calls through a drop-in. The argument is the drop-in's unversioned name, such as libclblast.so.

libgpuarray takes the first of libclBLAS.so and libclblast.so that it finds, so the test runs itself again with a
library path that holds only the one asked for.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pygpu
from pygpu import blas

DROP_IN = Path(sys.argv[1])
DTYPES = ("float32", "float64")


class PygpuTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = pygpu.init("opencl0:0")

    def setUp(self):
        self.random = np.random.default_rng(1)

    def pair(self, shape, dtype, order="C"):
        """Small integers, so that every result is exact, on the host and on the device."""
        host = np.asarray(self.random.integers(-8, 9, shape), dtype, order=order)
        return host, pygpu.array(host, order=order, context=self.context)

    def tearDown(self):
        mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        self.assertEqual({path for path in mapped if "libclblas" in path.lower()}, {str(DROP_IN.resolve())})

    def test_dot(self):
        for dtype in DTYPES:
            (x, device_x), (y, device_y) = self.pair(1001, dtype), self.pair(1001, dtype)
            self.assertEqual(np.asarray(blas.dot(device_x, device_y)), x @ y)

    def test_gemv(self):
        for dtype, order, transpose in itertools.product(DTYPES, "CF", (False, True)):
            a, device_a = self.pair((37, 53), dtype, order)
            a = a.T if transpose else a
            (x, device_x), (y, device_y) = self.pair(a.shape[1], dtype), self.pair(a.shape[0], dtype)
            result = blas.gemv(2, device_a, device_x, 3, device_y, trans_a=transpose)
            np.testing.assert_array_equal(np.asarray(result), 2 * a @ x + 3 * y)

    def test_ger(self):
        for dtype, order in itertools.product(DTYPES, "CF"):
            a, device_a = self.pair((37, 53), dtype, order)
            (x, device_x), (y, device_y) = self.pair(37, dtype), self.pair(53, dtype)
            np.testing.assert_array_equal(np.asarray(blas.ger(2, device_x, device_y, device_a)), a + 2 * np.outer(x, y))

    def test_gemm(self):
        for dtype, a_order, b_order, c_order in itertools.product(DTYPES, "CF", "CF", "CF"):
            a, device_a = self.pair((37, 29), dtype, a_order)
            b, device_b = self.pair((29, 53), dtype, b_order)
            c, device_c = self.pair((37, 53), dtype, c_order)
            np.testing.assert_array_equal(np.asarray(blas.gemm(2, device_a, device_b, 3, device_c)), 2 * a @ b + 3 * c)

    def test_gemm_batch(self):
        for dtype in DTYPES:
            (a, device_a), (b, device_b) = self.pair((3, 7, 5), dtype), self.pair((3, 5, 9), dtype)
            c, device_c = self.pair((3, 7, 9), dtype)
            result = blas.gemmBatch_3d(2, device_a, device_b, 3, device_c)
            np.testing.assert_array_equal(np.asarray(result), 2 * a @ b + 3 * c)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        unittest.main(argv=sys.argv[:1])
    with tempfile.TemporaryDirectory() as folder:
        # The drop-in finds libkiln_blas relative to the path that it was loaded by, which here is a link.
        (Path(folder) / DROP_IN.name).symlink_to(DROP_IN)
        environment = dict(os.environ, LD_LIBRARY_PATH=f"{folder}:{DROP_IN.parents[2]}")
        sys.exit(subprocess.run([sys.executable, *sys.argv, "again"], env=environment).returncode)
