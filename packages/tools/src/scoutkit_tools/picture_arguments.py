"""The arguments that the image tools share."""

from typing import Annotated

from pydantic import Field

FilePath = Annotated[str, Field(alias="filePath", description="Absolute path, or relative to an allowed folder.")]
Region = Annotated[str, Field(description="x,y,width,height in pixels of the upright original. Default: all of it.")]
