"""One model fitted many times: over a moving window, by group, or for each response.

    rolling, grouped   form a Gram matrix for each fit, and can give a fit's rows
    first_pass         solves all those normal equations at once
    polish             wins back the digits of a coefficient near zero
    second_pass        gives robust errors their rows, and solves hard fits again
    fits               takes each fit through those passes, and makes what is left on its own

Every fit has the digits, and follows the rules, of a single one: the passes are `lstsq`'s Cholesky
and QR routes for a stack of m fits, and each says which of its results it can vouch for. Shapes are
as in `lstsq`. Small matrices are stacked along a last axis, so that each step is one operation on
long vectors. Rows are stacked along a first axis, as `matmul` wants them, and padded to a height h.
"""
