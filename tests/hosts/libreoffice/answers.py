"""From statsmodels: the slope's standard error for the data of the `book` fixture."""

from pytest import approx

ALL_ROWS = approx(0.0433176319016)
WITHOUT_THIRD = approx(0.0472428201738)
THIRD_IS_ZERO = approx(0.345098493943)  # with 0 as that row's y
