"""The one table reader, for arrays, RDMs, datasets, events and groups.

A file becomes a `Sheet` of lines, a rule of `headers` finds where its body starts, and pandas
parses that into a `Table`. `similis.inputs.columns` then gives the columns their roles.
"""
