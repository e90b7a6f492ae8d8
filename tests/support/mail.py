"""A real SMTP server on loopback, which Django's real backend talks to."""

import asyncio
import threading
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP

from config.stack.ports import LOOPBACK, reserve_port


class MailSink:
    """Keeps what it is sent. A test can set an SMTP answer that refuses, or have it hang up without one."""

    def __init__(self):
        self.received, self.recipients = [], []
        self.answer_to_recipient = self.answer_to_data = None
        self.hangs_up = False
        self.on_data = lambda senders_port: None
        self.port = reserve_port()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def start(self):
        listen = self._loop.create_server(lambda: SMTP(self, hostname="sink", loop=self._loop), LOOPBACK, self.port)
        self._server = asyncio.run_coroutine_threadsafe(listen, self._loop).result()

    def stop(self):
        async def close():
            self._server.close()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(close(), self._loop).result()

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def texts(self):
        return [email.get_content().replace("\r\n", "\n").strip() for email in self.received]

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if not self.answer_to_recipient:
            envelope.rcpt_tos.append(address)
        return self.answer_to_recipient or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.answer_to_data:
            return self.answer_to_data
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        await asyncio.to_thread(self.on_data, session.peer[1])
        if self.hangs_up:
            server.transport.abort()
        return "250 OK"


@pytest.fixture
def mail(settings):
    sink = MailSink()
    sink.start()
    settings.MAIL_CONFIGURED = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = LOOPBACK, sink.port
    yield sink
    sink.close()
