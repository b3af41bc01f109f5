"""Log calls in Java, Kotlin, C#, Ruby and PHP. `«…»` marks the value that must block."""

import re

import pytest

from oracles.leaks import logs

CALLS = {
    "java": [
        'log.info("for {}", «user.getEmail()»);',
        'LOGGER.warn("é " + «password» + "!", error);',
        'System.out.println(String.format("%s", «user.email».toLowerCase()));',
        'log.atInfo().log("{}", () -> «request.getParameter("password")»);',
        'Log.d(TAG, known ? «this.apiKey» : "");',
        'log.info("no email for {email} {}", user.getId(), password.length());',
        'log.info("{}", mask(user.getEmail()), email != null, Field.EMAIL);',
        "writer.println(user.getEmail()); // log.info(email);",
        "void log(String email);",
    ],
    "kt": [
        'logger.info("for $«email»")',
        'logger.info { "for ${«user?.email» ?: "nobody"}" }',
        'logger.error(failure) { "for ${«user.email»}" }',
        'Timber.d("for %s", «form["password"]»)',
        'println("for " + «user.getEmail()»!!)',
        'logger.info { "email of ${user.id}: ${email.length} ${email == null}" }',
    ],
    "cs": [
        '_logger.LogInformation("For {Email}", «user.Email»);',
        'Console.WriteLine($"For {«user?.Email»}");',
        'Log.Error(error, @"C:\\" + «request.Password».Trim());',
        'logger.LogDebug("{@User}", new { user.Id, «user.PhoneNumber» });',
        'logger.LogDebug("{A}", known ? «email» : "");',
        '_logger.LogWarning("No {Email} {A} {B}", user.Id, nameof(password), ClaimTypes.Email);',
        "writer.WriteLine(user.Email);",
    ],
    "rb": [
        'Rails.logger.info "for #{«user.email»}"\nsave(user.password)',
        'logger.debug { "for #{«params[:password]»}" }',
        'logger.debug do\n  "for #{«@email»}"\nend',
        'logger&.warn("for #{«row["email"]».downcase}")',
        'logger.info "login",\n  to: «user&.email»',
        "puts «user.email» if verbose",
        "logger.info <<~TEXT\n  It's #{«user.email»}\nTEXT\n",
        'logger.info "sent" if user.email',
        'logger.info "#{user.email?} #{user.email.present?} #{ApiKey} #{ApiKey.count}"',
        "log = user.email\nfile.puts user.email",
    ],
    "php": [
        "Log::info('login', ['to' => «$user->email»]);",
        '$this->logger->error("for «$email»");',
        "error_log('for ' . «$_POST['password']»);",
        "Log::channel('a')->warning(sprintf('%s', «$user?->getEmail()»));",
        "logger()->debug('a', [«$request->input('password')»]);",
        "Log::info('no $email', ['email' => hash('sha256', $email), isset($password)]);",
        "echo $user->email; $form->error($email);",
    ],
}


@pytest.mark.parametrize(
    ("suffix", "marked"), [(suffix, call) for suffix, calls in CALLS.items() for call in calls]
)
def test_only_the_marked_value_is_reported(suffix, marked):
    text = re.sub("[«»]", "", marked)
    found = [(text[leak.start : leak.end], leak.blocks) for leak in logs.find(text, f"a.{suffix}")]
    assert found == [(value, True) for value in re.findall("«(.*?)»", marked)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("app/Console/Commands/Invite.php", '$this->info("Invited $email");'),
        ("lib/tasks/users.rake", "puts user.email"),
    ],
)
def test_what_a_command_prints_only_advises(path, text):
    assert [leak.blocks for leak in logs.find(text, path)] == [False]
