"""The schedule grid: one week of airings drawn as blocks, edited by mouse and keyboard."""
