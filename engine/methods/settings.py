"""The base of every method's settings."""

from pydantic import BaseModel, ConfigDict


class MethodSettings(BaseModel):
    """Each field has a default, bounds and a description: forms, `--set` and the manual come from them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
