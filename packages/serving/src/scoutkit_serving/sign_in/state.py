"""Where clients' registrations and tokens are kept, encrypted: in Redis for replicas, and otherwise in the home."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from key_value.aio.protocols import AsyncKeyValue
from key_value.aio.stores import filetree
from key_value.aio.wrappers.encryption import FernetEncryptionWrapper
from key_value.aio.wrappers.prefix_collections import PrefixCollectionsWrapper

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.paths.private import make_folder
from scoutkit.paths.trouble import write_trouble
from scoutkit.redis_cache import PREFIX, connect_redis

_REDIS_PATIENCE_S = 5  # Claude gives each of the endpoints 10 s


@asynccontextmanager
async def open_state(settings: Settings) -> AsyncIterator[AsyncKeyValue]:
    async with AsyncExitStack() as stack:
        store: AsyncKeyValue
        if settings.scoutkit_redis_url:
            redis = await stack.enter_async_context(connect_redis(settings, _REDIS_PATIENCE_S, as_text=True))
            from key_value.aio.stores.redis import RedisStore

            store = PrefixCollectionsWrapper(RedisStore(client=redis), f"{PREFIX}:sign-in")
        else:
            store = await _in_the_home(settings)
        secret = settings.scoutkit_oidc_client_secret.get_secret_value()
        # After a change of the secret, old entries read as absent, and people sign in again.
        yield FernetEncryptionWrapper(store, source_material=secret, salt="scoutkit", raise_on_decryption_error=False)


async def _in_the_home(settings: Settings) -> AsyncKeyValue:
    folder = settings.scoutkit_home.absolute() / "sign-in"
    try:
        make_folder(folder)
        store = filetree.FileTreeStore(
            data_directory=folder,
            key_sanitization_strategy=filetree.FileTreeV1KeySanitizationStrategy(folder),
            collection_sanitization_strategy=filetree.FileTreeV1CollectionSanitizationStrategy(folder),
        )
        await store.cull()
    except OSError as error:
        raise ConfigError(f"{folder} {write_trouble(error)}") from None
    return store
