"""The shipped models and styles. MODEL_CARD.md says what each was trained on."""
