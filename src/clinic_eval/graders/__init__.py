"""Instruments that read a reply. None of them knows about tasks."""
