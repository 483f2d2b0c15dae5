"""Read the rows that a model is to answer for, with the reader that a run would use."""

import os
from collections.abc import Mapping
from typing import Any

from ..api.problem import Problem
from ..errors import InputError, suggest
from ..models.model import Model
from .choices import Choice
from .problems import find_reader


def rows_to_predict(model: Model, file: str | os.PathLike[str], settings: Mapping[str, Any]) -> Any:
    """Return what `model.predict` takes. `settings` are those of the file's reader."""
    reader, path = find_reader(file)
    known = [setting.name for setting in reader.settings]
    for key in settings:
        if key not in known:
            raise InputError(
                f"The reader of {reader.name} has no setting {key!r}. {suggest(key, known)}"
            )
    values = {each.keyword: each.parse(settings.get(each.name)) for each in reader.settings}
    if reader.read_rows:
        return reader.read_rows(model, path, **values)
    return Choice(reader, values).build(path, expected=Problem).rows_for(model)
