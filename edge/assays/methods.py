"""Finds an assay's fitting code, importing only the one that is asked for."""

from importlib import import_module

from edge.inference.method import AssayName, Method


def method_for(assay: AssayName) -> Method:
    return import_module(f"edge.assays.{assay}.method").METHOD
