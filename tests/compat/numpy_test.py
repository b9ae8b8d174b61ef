"""NumPy on the drop-in libblas.so.3 and reference LAPACK. The argument is the drop-in; both are on the library path."""

import sys
import unittest
from pathlib import Path

import numpy as np

DTYPES = (np.float32, np.float64, np.complex64, np.complex128)


def product(a, b):
    """Without BLAS."""
    return np.einsum("ik,kj->ij", a, b, optimize=False)


class NumpyTest(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)

    def matrix(self, rows, cols, dtype):
        re, im = self.random.uniform(-1, 1, (2, rows, cols))
        return (re + 1j * im if np.issubdtype(dtype, np.complexfloating) else re).astype(dtype)

    def assert_close(self, found, expected):
        error = np.abs(found - expected).max() / np.abs(expected).max()
        self.assertLess(error, 1000 * np.finfo(found.dtype).eps)

    def tearDown(self):
        mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        self.assertEqual({path for path in mapped if "libblas" in path or "openblas" in path}, {sys.argv[1]})

    def test_products(self):
        for dtype in DTYPES:
            a, b = self.matrix(150, 70, dtype), self.matrix(70, 90, dtype)
            self.assert_close(a @ b, product(a, b))
            self.assert_close(b.T @ a.T, product(b.T, a.T))
            self.assert_close(a @ a.T, product(a, a.T))
            self.assert_close(a[3:, 1:] @ b[1:, 5], product(a[3:, 1:], b[1:, 5:6])[:, 0])
            self.assert_close(np.vdot(a[:, 0], a[:, 1]), (a[:, 0].conj() * a[:, 1]).sum())

    def test_solve(self):
        for dtype in DTYPES:
            a = self.matrix(150, 150, dtype) + np.eye(150, dtype=dtype)[::-1] * 20
            x = self.matrix(150, 3, dtype)
            self.assert_close(np.linalg.solve(a, product(a, x)), x)

    def test_factorisations(self):
        for dtype in (np.float64, np.complex128):
            a = self.matrix(140, 140, dtype)
            self.assert_close(product(*np.linalg.qr(a)), a)
            definite = product(a, a.conj().T) + np.eye(140)
            lower = np.linalg.cholesky(definite)
            self.assert_close(product(lower, lower.conj().T), definite)
            values, vectors = np.linalg.eigh(definite)
            self.assert_close(product(vectors * values, vectors.conj().T), definite)
            u, sigma, vh = np.linalg.svd(a[:60, :40], full_matrices=False)
            self.assert_close(product(u * sigma, vh), a[:60, :40])
            values, vectors = np.linalg.eig(a[:30, :30])
            self.assert_close(vectors * values, product(a[:30, :30], vectors))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
