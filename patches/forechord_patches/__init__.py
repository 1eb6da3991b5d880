"""Patches for Max, Pd and SuperCollider. `forechord patches` copies them out."""
