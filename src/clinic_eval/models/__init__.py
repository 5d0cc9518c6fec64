"""One small interface to every kind of model, and a module for each back end."""

from clinic_eval.models.base import Backend
from clinic_eval.models.providers import IMPORTED, PROVIDERS
from clinic_eval.models.settings import Limits, Model


def open_backend(model: Model, limits: Limits) -> Backend:
    """Checks the settings and contacts nothing: that waits for `Backend.start`."""
    if model.provider == "python":
        from clinic_eval.models.function import FunctionBackend

        return FunctionBackend(model, limits)
    if model.provider == IMPORTED:
        from clinic_eval.models.elsewhere import Elsewhere

        return Elsewhere(model, limits)
    if model.engine:
        from clinic_eval.models.cluster import RayBackend

        return RayBackend(model, limits)
    if model.provider == "hf":
        from clinic_eval.models.local import LocalBackend

        return LocalBackend(model, limits)
    if PROVIDERS[model.provider].sdk == "anthropic":
        from clinic_eval.models.anthropic_chat import AnthropicChat

        return AnthropicChat(model, limits)
    from clinic_eval.models.openai_chat import OpenAIChat

    return OpenAIChat(model, limits)
