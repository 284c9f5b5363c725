//! Whether chains have converged.
