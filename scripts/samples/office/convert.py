"""Has a running LibreOffice save files, since its command line cannot set a password.

Arguments: the name of its pipe, and a folder. Each line of input has a source, then the names to save it under.
"""

import sys
import time
from pathlib import Path
from typing import Any

import uno  # type: ignore[import-not-found]

FILTERS = {
    ".docx": "MS Word 2007 XML",
    ".odt": "writer8",
    ".pptx": "Impress MS PowerPoint 2007 XML",
    ".xlsx": "Calc MS Excel 2007 XML",
    ".xls": "MS Excel 97",
    ".ods": "calc8",
}


def properties(**values: object) -> tuple[Any, ...]:
    kind = "com.sun.star.beans.PropertyValue"
    return tuple(uno.createUnoStruct(kind, Name=name, Value=value) for name, value in values.items())


def password(target: Path) -> tuple[Any, ...]:
    if target.suffix != ".docx":
        return properties(Password="sesame")
    kind = "com.sun.star.beans.NamedValue"
    data = (uno.createUnoStruct(kind, "OOXPassword", "sesame"), uno.createUnoStruct(kind, "CryptoType", "Standard"))
    return properties(EncryptionData=uno.Any(f"[]{kind}", data))


def connect(pipe: str) -> Any:  # noqa: ANN401 (UNO has no types)
    resolver = uno.getComponentContext().ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(120):
        try:
            context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except uno.getClass("com.sun.star.connection.NoConnectException"):
            time.sleep(0.5)
    sys.exit("LibreOffice did not start.")


desktop = connect(sys.argv[1])
try:
    for line in sys.stdin:
        source, *names = line.split()
        document = desktop.loadComponentFromURL(Path(source).as_uri(), "_blank", 0, properties(Hidden=True))
        for name in names:
            target = Path(sys.argv[2], name)
            lock = password(target) if "locked" in name else ()
            document.storeToURL(target.as_uri(), properties(FilterName=FILTERS[target.suffix]) + lock)
        document.close(True)
finally:
    desktop.terminate()
