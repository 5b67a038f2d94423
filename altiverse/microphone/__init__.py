"""Voice chat's near end: from a capture device to an avatar's live speech."""
