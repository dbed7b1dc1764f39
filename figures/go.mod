// This file keeps the folder out of the module that importers of pinnlib download.
module figures
