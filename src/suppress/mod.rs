//! Writes and checks suppression files, with a model of the runtimes' matcher.
