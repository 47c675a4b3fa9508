"""A connection to the configured provider. Each SDK is imported only if it is the one in use."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic_ai.models import Model

from loans.reading.config import ModelConfig


@asynccontextmanager
async def connect(config: ModelConfig) -> AsyncIterator[Model]:
    """The SDKs retry lost connections, 429 and 5xx with backoff, and honour Retry-After."""
    # Left as None, a key is taken from the environment, and must not go to someone else's server.
    key = config.api_key or ("none" if config.url else None)
    if config.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        async with AsyncAnthropic(
            api_key=key, base_url=config.url, max_retries=config.retries, timeout=config.timeout
        ) as anthropic:
            yield AnthropicModel(
                config.model_name, provider=AnthropicProvider(anthropic_client=anthropic)
            )
    else:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        async with AsyncOpenAI(
            api_key=key, base_url=config.url, max_retries=config.retries, timeout=config.timeout
        ) as openai:
            yield OpenAIChatModel(config.model_name, provider=OpenAIProvider(openai_client=openai))
