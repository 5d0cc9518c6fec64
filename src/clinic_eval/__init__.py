"""The CLINIC benchmark: can a language model be trusted with patients, in 15 languages?"""
