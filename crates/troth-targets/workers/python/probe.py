"""Compiles the worker, and tells Troth where this interpreter and its libraries are."""

import compileall
import glob
import json
import os
import site
import sys

if sys.hexversion < 0x03090000:
    sys.exit("Troth needs Python 3.9 or later, and this is " + sys.version.split()[0])

compileall.compile_dir(os.path.join(sys.path[0], "troth_worker"), quiet=1)
libraries = sys.path[1:]
sites = [*site.getsitepackages(), site.getusersitepackages()]
path_lists = [os.path.join(folder, "*.pth") for folder in sites]
path_files = [path for folder in sites for path in glob.glob(os.path.join(glob.escape(folder), "*.pth"))]
facts = {
    "sources": [],
    "watched": [sys.executable, *path_lists, *path_files],
    "readable": [sys.executable, site.getuserbase(), sys.prefix, sys.base_prefix, *libraries],
}
print(json.dumps(facts))
