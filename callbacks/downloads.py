from flask import Blueprint

from ..core.services import Services


def routes(services: Services) -> Blueprint:
    return Blueprint("downloads", __name__)
