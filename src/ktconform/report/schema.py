"""The JSON Schemas that are published for the stored documents."""

import json

from pydantic import BaseModel


def render(model: type[BaseModel], file: str) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}
    return json.dumps({**schema, "title": f"ktconform {file}"}, indent=2) + "\n"
