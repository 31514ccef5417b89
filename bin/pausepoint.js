#!/usr/bin/env node
// This folder is CommonJS, which lets the hook start sooner.
require("../dist/server/launcher.cjs");
