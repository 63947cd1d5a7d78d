def get_file_content(path, default=None, strip=True):
    try:
        with open(path) as file:
            text = file.read()
    except (OSError, UnicodeError):
        return default
    return (text.strip() if strip else text) or default


def get_file_lines(path, strip=True, line_sep=None):
    text = get_file_content(path, "", strip)
    return text.rstrip(line_sep).split(line_sep) if text and line_sep else text.splitlines()
