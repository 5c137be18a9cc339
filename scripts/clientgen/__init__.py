"""Writes the routes and the types of the Python and Node clients from sender/openapi.json."""

NOTICE = "Generated from sender/openapi.json by `make clients`. Do not edit."
