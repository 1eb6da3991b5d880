"""Drives a Dicy2 agent over OSC."""
