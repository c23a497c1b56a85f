"""Regular expressions that are compiled at their first use: a short command uses few of them."""

import re
from typing import Any, AnyStr, cast


class _Uncompiled:
    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Once for each method, which is then the compiled pattern's own."""
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found

    def __reduce__(self) -> tuple[object, ...]:
        return regex, (self.pattern, self._flags)


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, for use through its methods."""
    return cast("re.Pattern[AnyStr]", _Uncompiled(pattern, flags))
