"""Least squares to at least 11 digits, by one of three routes.

    solver     chooses the route
    cholesky   the normal equations on centred columns, for ordinary data
    exact      the normal equations with no rounding, for few columns
    qr         Householder QR as a preconditioner, for many ill-conditioned columns
    rank       which columns are omitted, and when a fit is perfect
    accuracy   the estimates of rounding error by which the Cholesky route accepts or declines

The digits are each coefficient's own, but for one exception: in a problem too wide for the exact
route, the error in a coefficient near zero is held only to 1e-11 of its standard error.

A problem has n rows and p columns, counting the intercept's; k of the p are kept. The routes work
on the augmented matrix [1, x, y], held transposed as (p + 1, n), and call its rows "columns".
Norms and Gram matrices are weighted. Triangles are upper triangular.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf

# numpy and scipy each bring an OpenBLAS, which reserves its work space on first use. If the data
# have by then taken all the memory, it ends the process or waits for ever. So use both now, and
# it is numpy that runs out later, with a MemoryError.
np.linalg.cholesky(np.ones((1, 1)))
dpotrf(np.ones((1, 1)))
