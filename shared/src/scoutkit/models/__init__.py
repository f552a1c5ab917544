"""Language models and local models, behind small interfaces."""
