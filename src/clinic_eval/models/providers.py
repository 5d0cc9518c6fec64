"""The services that are reached over HTTP, and how they differ."""

from dataclasses import dataclass
from typing import Literal

IMPORTED = "replies"
LOCAL_PROVIDERS = ("hf", "python", IMPORTED)
# Hosted models often think by default, out of the same allowance as the reply. Room that is not used costs nothing.
_ROOM_TO_THINK = 4096


@dataclass(frozen=True)
class Provider:
    url: str = ""
    """Empty where only the user knows the address."""
    url_env: str = ""
    key_env: str = ""
    sdk: Literal["openai", "anthropic"] = "openai"
    limit_field: str = "max_tokens"
    takes_temperature: bool = True
    reasoning_tokens: int = _ROOM_TO_THINK
    price_list: str = ""
    """Its id in genai-prices."""
    batches: bool = False


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_BASE_URL",
        "OPENAI_API_KEY",
        limit_field="max_completion_tokens",
        price_list="openai",
        batches=True,
    ),
    "azure": Provider(key_env="AZURE_OPENAI_API_KEY", limit_field="max_completion_tokens", price_list="azure"),
    "anthropic": Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        "ANTHROPIC_API_KEY",
        sdk="anthropic",
        takes_temperature=False,
        price_list="anthropic",
        batches=True,
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        key_env="GEMINI_API_KEY",
        takes_temperature=False,
        price_list="google",
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", key_env="OPENROUTER_API_KEY", price_list="openrouter"),
    "deepseek": Provider("https://api.deepseek.com", key_env="DEEPSEEK_API_KEY", price_list="deepseek"),
    "ollama": Provider("http://localhost:11434/v1", reasoning_tokens=0),
    "server": Provider(reasoning_tokens=0),
}
