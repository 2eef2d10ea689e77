"""From the atoms of a PDB or mmCIF file to protein chains; `formats.structures` is the way in.

gemmi reads the syntax of mmCIF and knows the residues. The atoms are grouped here, because gemmi's
own grouping merges residues that share a chain id and a number, as those of two chains often do.
"""
