package dev.cyclescope.symbols;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/// Scans lines that begin with hexadecimal numbers. The rest of a line is decoded only when it is needed.
final class TextLines {
    private final byte[] text;
    private int position;
    private boolean started;
    private boolean wellFormed;

    TextLines(byte[] text) {
        this.text = text;
        boolean marked = at(0) == 0xEF && at(1) == 0xBB && at(2) == 0xBF;
        this.position = marked ? 3 : 0;
    }

    /// Moves to the start of the next line.
    boolean next() {
        position = started ? endOfLine(position) + 1 : position;
        started = true;
        wellFormed = true;
        skipBlanks();
        return position < text.length;
    }

    /// Reads a number, with or without `0x`, and the blanks after it.
    long hex() {
        int at = at(position) == '0' && (at(position + 1) | 0x20) == 'x' ? position + 2 : position;
        int start = at;
        long value = 0;
        for (; at < text.length && HexFormat.isHexDigit(text[at]); at++) {
            value = (value << 4) | HexFormat.fromHexDigit(text[at]);
        }
        position = at;
        skipBlanks();
        wellFormed &= at > start && at - start <= 16 && position > at;
        return value;
    }

    /// Whether every number of this line was one.
    boolean isWellFormed() {
        return wellFormed;
    }

    int position() {
        return position;
    }

    int at(int index) {
        return index < text.length ? text[index] & 0xFF : '\n';
    }

    String restOfLine(int from) {
        return new String(text, from, endOfLine(from) - from, UTF_8).strip();
    }

    private void skipBlanks() {
        while (position < text.length && (text[position] == ' ' || text[position] == '\t')) {
            position++;
        }
    }

    private int endOfLine(int from) {
        int end = from;
        while (end < text.length && text[end] != '\n' && text[end] != '\r') {
            end++;
        }
        return end;
    }
}
