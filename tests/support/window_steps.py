"""Steps through the main window that several workflow tests share."""

from ui_driver import activate_window, click_widget, get_open_dialog

from daypart.ui.shell.tabs import TABS


def click_tool_button(window, action):
    click_widget(window.tool_bar.widgetForAction(action))


def open_tab(window, name):
    bar = window.tabs.tabBar()
    click_widget(bar, bar.tabRect(list(TABS).index(name)).center())
    return window.tabs.get_page(name)


def confirm_import(qtbot, window):
    preview = get_open_dialog()
    qtbot.waitUntil(preview.ok_button.isEnabled)
    click_widget(preview.ok_button)
    activate_window(window)
