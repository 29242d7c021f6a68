"""The code that runs inside LibreOffice, copied into the extension as the package `xlreg_addin`.

LibreOffice has a Python of its own, so nothing here may import xlreg or any library but UNO.
"""

# Saved in users' .ods files, as the start of each function's name.
SERVICE = "org.xlreg.Functions"
MENU_SERVICE = "org.xlreg.Menu"
RANGE_FUNCTION = "XLREG_RANGE"
ROWS_FUNCTION, COLUMNS_FUNCTION = "XLREG_ROWS", "XLREG_COLUMNS"
ZERO_FUNCTION = "XLREG_ZERO"
RELOAD_FUNCTION = "XLREG_RELOAD"
COMMAND_MARK = "xlreg: "  # starts the title of a menu command in the Undo list
