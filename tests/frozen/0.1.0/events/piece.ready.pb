
acmekkkkkkkkkkkkkkkk 