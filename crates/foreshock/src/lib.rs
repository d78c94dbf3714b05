//! Predicted, server-authoritative combat for multiplayer games.
