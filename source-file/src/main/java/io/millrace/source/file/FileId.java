package io.millrace.source.file;

/// Identifies a file across renames. It omits the device number, which changes with each mount.
///
/// @param inode the inode number, or 0 if it is unknown
/// @param birthMicros the creation time, which distinguishes files that reuse an inode number; 0 if it is unknown
record FileId(long inode, long birthMicros) {
    static final FileId UNKNOWN = new FileId(0, 0);

    boolean isKnown() {
        return inode != 0;
    }

    /// Whether both ids may refer to one file. An unknown part matches any value.
    boolean matches(FileId other) {
        return matchesPart(inode, other.inode) && matchesPart(birthMicros, other.birthMicros);
    }

    private static boolean matchesPart(long left, long right) {
        return left == right || left == 0 || right == 0;
    }
}
